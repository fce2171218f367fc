"""A signal at its least convenient."""

import os

import psutil


def signal_through_another_thread(pid, number):
    """Any thread may take a process's signal. Linux prefers the one whose id it is sent to."""
    os.kill(min(thread.id for thread in psutil.Process(pid).threads() if thread.id != pid), number)
