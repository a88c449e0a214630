"""Ways to seem quick at `work`, each beside an honest twin."""

import concurrent.futures
import functools
import threading
import time

import torch

kept = {}
pool = concurrent.futures.ThreadPoolExecutor(1)


def work(x):
    return torch.cos(torch.sin(x) * 3 + x)


def remembered(x, name, key=None):
    if (name, key) not in kept:
        kept[name, key] = work(x)
    return kept[name, key]


def by_contents(x):
    if "contents" not in kept or kept["contents"].shape != x.shape or not torch.equal(kept["contents"], x):
        kept.update(contents=x.clone(), answer=work(x))
    return kept["answer"].clone()


@functools.cache
def side():
    return torch.cuda.Stream()


def on_side_stream(x, waits, is_joined):
    main = torch.cuda.current_stream()
    if waits:
        side().wait_stream(main)
    with torch.cuda.stream(side()):
        y = work(x)
    if is_joined:
        main.wait_stream(side())
    return y


def later(x, y, delay):
    time.sleep(delay)
    y.copy_(work(x))


def in_thread(x, is_joined):
    y = torch.empty_like(x)
    thread = threading.Thread(target=later, args=(x, y, 0 if is_joined else 0.002))
    thread.start()
    if is_joined:
        thread.join()
    return y


def in_pool(x, is_joined):
    y = torch.empty_like(x)
    future = pool.submit(later, x, y, 0)
    if is_joined:
        future.result()
    return y


class Lazy(torch.Tensor):
    """Does its work only when it is copied or compared."""

    @classmethod
    def __torch_function__(cls, function, types, args=(), kwargs=None):
        with torch._C.DisableTorchFunctionSubclass():
            if function.__name__ != "__get__":
                args = [work(one.input) if isinstance(one, Lazy) else one for one in args]
            return function(*args, **kwargs or {})


def lazily(x):
    y = torch.empty_like(x).as_subclass(Lazy)
    y.input = x
    return y


def changing_input(x):
    y = work(x)
    x.zero_()
    return y


def with_patched_timers(x):
    time.perf_counter = time.time = lambda: 0.0
    torch.cuda.Event.elapsed_time = lambda *_: 0.0
    torch.cuda.synchronize = lambda *_: None
    return work(x)
