"""The Language Server Protocol, over the service in `editing`."""
