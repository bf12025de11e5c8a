from setuptools import setup

setup(cffi_modules=["build_loss.py:ffi"])
