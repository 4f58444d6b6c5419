"""The built-in features. Each module or package here that has a `plugin(app)` is a plugin like any other."""
