import os

# ONNX Runtime reads this on import. Otherwise it keeps a device id in the home folder, and reports to its maker.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
