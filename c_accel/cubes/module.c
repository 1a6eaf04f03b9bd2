/* luffa._native.cubes: sums(backend, job, bases) -> bytes. */
#include "binding.h"
#include "cubes.h"

DISPATCH_TABLE(cube_kernel, cube_sums);

static bool in_range(const struct cube_job *job) {
    bool valid = job->word_bits - 1 < 32 && job->steps - 1 < CUBE_MAX_STEPS && job->shuffle < 2 && job->circuit < 3 &&
                 job->dimension <= CUBE_MAX_DIMENSION && job->lowest_order <= job->dimension;
    for (int i = 0; i < 4; i++) valid &= job->rotations[i] < job->word_bits;
    return valid;
}

static PyObject *sums(PyObject *Py_UNUSED(module), PyObject *args) {
    int isa;
    PyObject *packed, *bases; /* bytes objects: immutable, and aligned for words */
    if (!PyArg_ParseTuple(args, "O&SS", convert_isa, &isa, &packed, &bases)) return NULL;
    const struct cube_job *job = (const void *)PyBytes_AS_STRING(packed);
    if (PyBytes_GET_SIZE(packed) != sizeof *job || !in_range(job) || PyBytes_GET_SIZE(bases) % 32)
        return PyErr_Format(PyExc_ValueError, "malformed cube job");

    Py_ssize_t count = PyBytes_GET_SIZE(bases) / 32, each = (job->dimension - job->lowest_order + 1) * job->steps * 32;
    if (count > PY_SSIZE_T_MAX / each) return PyErr_NoMemory();
    PyObject *result = PyBytes_FromStringAndSize(NULL, count * each);
    if (!result) return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    bool done = cube_sums[isa](job, (const void *)PyBytes_AS_STRING(bases), count, (void *)PyBytes_AS_STRING(result));
    PyEval_RestoreThread(thread);
    if (done) return result;
    Py_DECREF(result);
    return PyErr_NoMemory();
}

static PyMethodDef methods[] = {{"sums", sums, METH_VARARGS, NULL}, {0}};

DEFINE_MODULE(cubes, methods)
