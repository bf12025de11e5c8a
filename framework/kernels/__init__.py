"""The only door into C. Each module here checks dtype, shape and id range before it calls a kernel."""
