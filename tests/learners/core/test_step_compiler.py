import numba
import numpy as np

from learners.core.compiled import step


@step
def halved(value):
    return value / 2


@step
def quartered(value):
    return halved(halved(value))


def sum_of_quarters(values):
    total = 0.0
    for value in values:
        total += quartered(value)
    return total


def test_steps_run_inside_their_kernel_and_get_no_machine_code_of_their_own():
    assert numba.njit(sum_of_quarters)(np.arange(5.0)) == 2.5
    (result,) = quartered.overloads.values()
    assert result.library.get_pointer_to_function(result.fndesc.llvm_func_name) == 0
