"""Unpacks the archive that holds this file, and runs its check for less than eight minutes."""

import ctypes.util
import os
import signal
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile

deadline = time.monotonic() + 465
with tempfile.TemporaryDirectory() as folder:
    with zipfile.ZipFile(sys.argv[0]) as archive, tarfile.open(fileobj=archive.open("files.tar.xz"), mode="r|xz") as files:
        files.extractall(folder, **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
    env = {**os.environ, "PYTHON": sys.executable, "TMPDIR": folder, "ORT_DISABLE_TELEMETRY": "1"}
    env.setdefault("XDG_RUNTIME_DIR", folder)
    if not ctypes.util.find_library("vulkan"):
        env["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, [f"{folder}/vulkan", env.get("LD_LIBRARY_PATH")]))
    # Containers often mount NVIDIA's driver here, where the loader does not look.
    mounted = "/usr/local/nvidia/share"
    if os.path.exists(f"{mounted}/vulkan/icd.d/nvidia_icd.json"):
        env.setdefault("VK_ADD_DRIVER_FILES", f"{mounted}/vulkan/icd.d/nvidia_icd.json")
        env.setdefault("__EGL_VENDOR_LIBRARY_FILENAMES", f"{mounted}/glvnd/egl_vendor.d/10_nvidia.json")
    check = subprocess.Popen([f"{folder}/node", f"{folder}/gpu-check.js", *sys.argv[1:]], env=env, start_new_session=True)
    try:
        sys.exit(check.wait(deadline - time.monotonic()))
    except subprocess.TimeoutExpired:
        sys.exit("\nThe time is up, so the remaining shapes were not measured. Name them with --shape.")
    finally:
        if check.poll() is None:
            os.killpg(check.pid, signal.SIGKILL)
