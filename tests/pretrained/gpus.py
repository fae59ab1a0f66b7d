"""A stand-in for a machine with GPUs."""


def pretend_gpus(monkeypatch, count, capabilities=((8, 9), (8, 9))):
    monkeypatch.setattr("torch.cuda.is_available", lambda: count > 0)
    monkeypatch.setattr("torch.cuda.device_count", lambda: count)
    monkeypatch.setattr("torch.cuda.get_arch_list", lambda: ["sm_75", "sm_86", "compute_120"])
    monkeypatch.setattr("torch.cuda.get_device_capability", lambda gpu: capabilities[gpu])
