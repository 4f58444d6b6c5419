"""The typed intermediate representation, which the checker builds and everything after it reads."""
