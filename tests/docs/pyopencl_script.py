"""Stands in for the reader's own script."""

import numpy as np
import pyopencl as cl
import pyopencl.array

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
assert cl.array.to_device(queue, np.arange(3, dtype=np.int32)).get().tolist() == [0, 1, 2]
