"""Calls a function of ascbuild on a Dask worker that shares no folder with this machine, with the files that it reads.

`client` and `running` run here, `worker` in Dask's worker process, and `child` in a process that the
worker starts for each call.
"""
