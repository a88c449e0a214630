"""The same softmax in Triton. A program holds one row in registers."""

import triton
import triton.language as tl


@triton.jit
def softmax_kernel(y: tl.tensor, x: tl.tensor, cols: tl.constexpr) -> None:
    columns = tl.arange(0, triton.next_power_of_2(cols))
    places = tl.program_id(0) * cols + columns
    row = tl.load(x + places, mask=columns < cols, other=-float("inf")).to(tl.float32)
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(y + places, weights / tl.sum(weights, 0), mask=columns < cols)
