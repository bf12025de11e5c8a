"""Maps the three source folders to one import name and lists the kernel modules to build."""

import platform

from setuptools import find_packages, setup

FOLDERS = {"wordlab": "framework", "wordlab.plugins": "plugins", "wordlab.conf": "conf"}
KERNELS = ["scalar", "portable"] + (["avx2", "avx512"] if platform.machine() == "x86_64" else [])

setup(
    package_dir=FOLDERS,
    packages=[*FOLDERS] + [f"{name}.{sub}" for name, path in FOLDERS.items() for sub in find_packages(path)],
    cffi_modules=[f"build_kernels.py:{name}" for name in KERNELS],
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
