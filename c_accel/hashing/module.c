/* luffa._native.hashing: streams, batches of messages, and batches of blocks through Q_j. */
#include "hasher.h"
#include "hashing.h"

static PyObject *layouts(PyObject *Py_UNUSED(module), PyObject *name) {
    const struct layout *found[MAX_LAYOUTS];
    int isa;
    if (!convert_isa(name, &isa)) return NULL;
    int count = list_layouts(isa, found);
    PyObject *names = PyTuple_New(count);
    for (int i = 0; names && i < count; i++) {
        PyObject *item = PyUnicode_FromString(found[i]->name);
        if (!item || PyTuple_SetItem(names, i, item) < 0) Py_CLEAR(names);
    }
    return names;
}

static PyObject *permute(PyObject *Py_UNUSED(module), PyObject *args) {
    struct variant variant;
    Py_buffer blocks;
    int isa, j, inverse;
    if (!PyArg_ParseTuple(args, "O&O&ipw*", convert_isa, &isa, convert_variant, &variant, &j, &inverse, &blocks))
        return NULL;
    bool valid = j >= 0 && j < MAX_WIDTH && blocks.len % BLOCK_BYTES == 0;
    if (valid) {
        PyThreadState *thread = PyEval_SaveThread();
        permute_many(isa, &variant, j, inverse, blocks.buf, blocks.len / BLOCK_BYTES);
        PyEval_RestoreThread(thread);
    }
    PyBuffer_Release(&blocks);
    return valid ? Py_NewRef(Py_None) : PyErr_Format(PyExc_ValueError, "needs j from 0 to 4, and whole blocks");
}

/* A chain of additions, each waiting for the last. One takes a cycle on any current processor, so this is a clock. */
static PyObject *add_in_series(PyObject *Py_UNUSED(module), PyObject *args) {
    Py_ssize_t count;
    if (!PyArg_ParseTuple(args, "n", &count)) return NULL;
    size_t sum = 0;
    for (Py_ssize_t i = 0; i < count / 16; i++) {
        _Pragma("GCC unroll 16") for (int k = 0; k < 16; k++) {
            sum += (size_t)count;
            __asm__ volatile("" : "+r"(sum));
        }
    }
    return PyLong_FromSize_t(sum);
}

static PyMethodDef methods[] = {
    {"add_in_series", add_in_series, METH_VARARGS, NULL},
    {"layouts", layouts, METH_O, NULL},
    {"permute", permute, METH_VARARGS, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "luffa._native.hashing", .m_methods = methods};

PyMODINIT_FUNC PyInit_hashing(void) {
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddType(module, &HasherType) < 0) Py_CLEAR(module);
    return module;
}
