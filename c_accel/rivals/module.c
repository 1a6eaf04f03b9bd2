/* luffa._native.rivals: Fugue, Keccak and Blue Midnight Wish on whole blocks. */
#include "binding.h"
#include "fugue.h"

typedef struct {
    const char *family, *implementation;
    const Kernel *kernel;
    int isa;
    size_t block_size, state_size; /* Fugue's state depends on the digest size */
} Entry;

/* Fastest first within each family. */
static const Entry entries[] = {
#if defined(__x86_64__)
    {"fugue", "aesni", &fugue_aesni, ISA_ssse3, 4, 0},
    {"fugue", "shuffle", &fugue_shuffle, ISA_ssse3, 4, 0},
#endif
    {"fugue", "portable", &fugue_portable, ISA_portable, 4, 0},
    {"keccak", "portable", &keccak_portable, ISA_portable, 136, 200},
    {"bmw", "portable", &bmw_portable, ISA_portable, 64, 64},
    {0},
};

static bool serves(const Entry *entry, const char *family) {
#if defined(__x86_64__)
    if (entry->kernel == &fugue_aesni && !__builtin_cpu_supports("aes")) return false;
#endif
    return isa_supported(entry->isa) && !strcmp(entry->family, family);
}

static PyObject *implementations(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *family;
    if (!PyArg_ParseTuple(args, "s", &family)) return NULL;
    PyObject *names = PyList_New(0);
    for (const Entry *entry = entries; names && entry->kernel; entry++) {
        if (!serves(entry, family)) continue;
        PyObject *name = PyUnicode_FromString(entry->implementation);
        if (!name || PyList_Append(names, name) < 0) Py_CLEAR(names);
        Py_XDECREF(name);
    }
    return names;
}

static PyObject *advance(PyObject *Py_UNUSED(module), PyObject *args) {
    enum { WORTH_RELEASING_THE_GIL = 2048 };
    const char *family, *implementation, *tables, *state;
    Py_ssize_t tables_size, state_size;
    Py_buffer blocks;
    int bits, last;
    if (!PyArg_ParseTuple(args, "ssiy#y#y*p", &family, &implementation, &bits, &tables, &tables_size, &state,
                          &state_size, &blocks, &last))
        return NULL;
    const Entry *entry = entries;
    while (entry->kernel && (!serves(entry, family) || strcmp(entry->implementation, implementation))) entry++;
    const Kernel *kernel = entry->kernel;
    const size_t expected = entry->state_size ? entry->state_size : 4u * column_count(steps_per_word(bits));
    PyObject *result = NULL;
    if (!kernel)
        PyErr_Format(PyExc_ValueError, "%s has no %s kernel here", family, implementation);
    else if (bits != 224 && bits != 256 && bits != 384 && bits != 512)
        PyErr_Format(PyExc_ValueError, "the digest size must be 224, 256, 384 or 512, not %d", bits);
    else if ((size_t)tables_size != kernel->tables_size || (size_t)state_size != expected ||
             blocks.len % entry->block_size)
        PyErr_SetString(PyExc_ValueError, "the tables, the state or the blocks have the wrong size");
    else if ((result = PyBytes_FromStringAndSize(state, state_size))) {
        uint8_t *next = (uint8_t *)PyBytes_AS_STRING(result);
        PyThreadState *saved = blocks.len >= WORTH_RELEASING_THE_GIL ? PyEval_SaveThread() : NULL;
        kernel->absorb((const uint8_t *)tables, next, blocks.buf, blocks.len / entry->block_size, bits);
        if (last && kernel->finish) kernel->finish((const uint8_t *)tables, next, bits);
        if (saved) PyEval_RestoreThread(saved);
    }
    PyBuffer_Release(&blocks);
    return result;
}

static PyMethodDef methods[] = {
    {"implementations", implementations, METH_VARARGS, NULL},
    {"advance", advance, METH_VARARGS, NULL},
    {0},
};

DEFINE_MODULE(rivals, methods)
