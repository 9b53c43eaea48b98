"""A laboratory made of exact fields, behind antennas and cables that differ from channel to channel."""

import h5py
import numpy as np

SWEEP_GHZ = np.linspace(2.7, 5.5, 281)


def transmissions(run_file):
    """By receiver and frequency, with ideal antennas."""
    with h5py.File(run_file) as run:
        kernel = np.exp(-2j * np.pi * np.outer(run["time_s"][()], 1e9 * SWEEP_GHZ))
        return 1e-6 * (run["receivers/E"][..., 0] @ kernel) / (run["source/waveform"][()] @ kernel)


def delay(ns):
    return np.exp(-2j * np.pi * ns * SWEEP_GHZ)


def hardware(channels):
    number = np.arange(channels)[:, None]
    return (1 + 0.2 * np.sin((2 + number) * SWEEP_GHZ)) * delay(9 + 0.37 * number)


def write_touchstone(path, s21):
    ports = len(s21) + 1
    matrices = np.zeros((len(SWEEP_GHZ), ports, ports), complex)
    matrices[:, 1:, 0] = matrices[:, 0, 1:] = s21.T
    np.savetxt(
        path,
        np.column_stack([SWEEP_GHZ, matrices.reshape(len(SWEEP_GHZ), -1).view(float)]),
        header="GHz S RI",
    )
    return path.name


def write_waveforms(path, s21, limit=np.inf):
    """A pulse through `s21`, from 5 to 25 ns. `limit` clips the last channel, as a share of its peak."""
    time_ns = np.arange(5, 25, 0.025)
    volts = (
        (s21 * np.exp(-2.35 * (SWEEP_GHZ - 4.1) ** 2)) @ np.exp(2j * np.pi * np.outer(SWEEP_GHZ, time_ns))
    ).real
    volts[-1] = np.clip(volts[-1], *(limit * abs(volts[-1]).max() * np.array([-1, 1])))
    header = ",".join(["Time (ns)", *(f"CH{n + 1} (V)" for n in range(len(s21)))])
    np.savetxt(path, np.column_stack([time_ns, *volts]), delimiter=",", header=header, comments="")
    return path.name
