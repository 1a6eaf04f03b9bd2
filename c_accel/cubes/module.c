/* luffa._native.cubes: the binding of the cube kernel. */
#include "binding.h"
#include "cubes.h"

DISPATCH_TABLE(cube_kernel, cube_sums);

static bool in_range(const struct cube_job *job) {
    bool valid = job->word_bits - 1 < 32 && job->j < MAX_WIDTH && job->variant.shuffle < 2 &&
                 job->lowest_order <= job->dimension;
    for (int i = 0; i < 4; i++) valid &= job->variant.rotations[i] < job->word_bits;
    return valid;
}

static PyObject *sums(PyObject *Py_UNUSED(module), PyObject *args) {
    int isa;
    struct cube_job job;
    PyObject *bases, *directions, *limits; /* bytes objects: immutable, and aligned for words */
    if (!PyArg_ParseTuple(args, "O&O&IISSIS", convert_isa, &isa, convert_variant, &job.variant, &job.word_bits, &job.j,
                          &bases, &directions, &job.lowest_order, &limits))
        return NULL;
    job.dimension = PyBytes_GET_SIZE(directions) / BLOCK_BYTES;
    job.directions = (const void *)PyBytes_AS_STRING(directions);
    if (PyBytes_GET_SIZE(directions) > CUBE_MAX_DIMENSION * BLOCK_BYTES || PyBytes_GET_SIZE(limits) != MAX_STEPS ||
        !in_range(&job))
        return PyErr_Format(PyExc_ValueError, "malformed cube job");
    memcpy(job.orders_summed, PyBytes_AS_STRING(limits), MAX_STEPS);

    Py_ssize_t count = PyBytes_GET_SIZE(bases) / BLOCK_BYTES;
    Py_ssize_t each = (job.dimension - job.lowest_order + 1) * job.variant.steps * BLOCK_BYTES;
    if (count > PY_SSIZE_T_MAX / each) return PyErr_NoMemory();
    PyObject *result = PyBytes_FromStringAndSize(NULL, count * each);
    if (!result) return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    bool done = cube_sums[isa](&job, (const void *)PyBytes_AS_STRING(bases), count, (void *)PyBytes_AS_STRING(result));
    PyEval_RestoreThread(thread);
    if (done) return result;
    Py_DECREF(result);
    return PyErr_NoMemory();
}

static PyMethodDef methods[] = {{"sums", sums, METH_VARARGS, NULL}, {0}};

DEFINE_MODULE(cubes, methods)
