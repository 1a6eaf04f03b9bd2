/* luffa._native.targets: sums(backend, variant, kind, j, output_words, state, directions, bases) -> bytes. */
#include "binding.h"
#include "targets.h"

DISPATCH_TABLE(target_kernel, target_sums);

static bool holds_blocks(PyObject *bytes, Py_ssize_t least, Py_ssize_t most) {
    Py_ssize_t size = PyBytes_GET_SIZE(bytes);
    return size % BLOCK_BYTES == 0 && size / BLOCK_BYTES >= least && size / BLOCK_BYTES <= most;
}

static PyObject *sums(PyObject *Py_UNUSED(module), PyObject *args) {
    int isa;
    struct target t;
    PyObject *state, *directions, *bases; /* bytes objects: immutable, and aligned for words */
    if (!PyArg_ParseTuple(args, "O&O&iiiSSS", convert_isa, &isa, convert_variant, &t.variant, &t.kind, &t.j,
                          &t.output_words, &state, &directions, &bases))
        return NULL;
    if (t.kind < 0 || t.kind > TARGET_HASH || t.j < 0 || t.j >= MAX_WIDTH || t.output_words < 1 ||
        t.output_words > 8 * MAX_WIDTH || !holds_blocks(state, 3, MAX_WIDTH) ||
        !holds_blocks(directions, 0, TARGET_MAX_DIMENSION) ||
        !holds_blocks(bases, 0, PY_SSIZE_T_MAX / (MAX_WIDTH * BLOCK_BYTES)))
        return PyErr_Format(PyExc_ValueError, "malformed target");
    t.width = PyBytes_GET_SIZE(state) / BLOCK_BYTES, t.dimension = PyBytes_GET_SIZE(directions) / BLOCK_BYTES;
    memcpy(t.state, PyBytes_AS_STRING(state), PyBytes_GET_SIZE(state));
    memcpy(t.directions, PyBytes_AS_STRING(directions), PyBytes_GET_SIZE(directions));

    Py_ssize_t count = PyBytes_GET_SIZE(bases) / BLOCK_BYTES;
    PyObject *result = PyBytes_FromStringAndSize(NULL, count * t.output_words * sizeof(uint32_t));
    if (!result) return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    target_sums[isa](&t, (const void *)PyBytes_AS_STRING(bases), count, (void *)PyBytes_AS_STRING(result));
    PyEval_RestoreThread(thread);
    return result;
}

static PyMethodDef methods[] = {{"sums", sums, METH_VARARGS, NULL}, {0}};

DEFINE_MODULE(targets, methods)
