"""The bundled benchmarks. README.md here gives their credits."""
