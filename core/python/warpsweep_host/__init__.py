"""The Python side of the runner. It needs only the standard library, and decides no verdict.

server.py is the process that core/python/fork_server.cpp starts. Its forks either load the program's library and serve
as workers, which call variants.py, or check and compile a case ahead, in building.py.
"""
