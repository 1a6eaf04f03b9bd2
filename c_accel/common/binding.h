/* What every extension module's binding shares. Kernels never include this. */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "dispatch.h"
#include "variant.h"

#define DEFINE_MODULE(name, methods)                                                                                   \
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "luffa._native." #name, .m_methods = methods};   \
    PyMODINIT_FUNC PyInit_##name(void) { return PyModuleDef_Init(&definition); }

/* An "O&" converter from a back end's name to its index in a dispatch table. */
static inline int convert_isa(PyObject *name, void *index) {
    for (int isa = 0; PyUnicode_Check(name) && isa < ISA_COUNT; isa++)
        if (PyUnicode_CompareWithASCIIString(name, isa_name(isa)) == 0 && isa_supported(isa)) {
            *(int *)index = isa;
            return 1;
        }
    PyErr_Format(PyExc_ValueError, "the %R back end cannot run here", name);
    return 0;
}

/* An "O&" converter from the bytes of luffa._packing.pack to a `struct variant`. */
static inline int convert_variant(PyObject *packed, void *variant) {
    if (PyBytes_Check(packed) && PyBytes_GET_SIZE(packed) == sizeof(struct variant) &&
        variant_is_valid(memcpy(variant, PyBytes_AS_STRING(packed), sizeof(struct variant))))
        return 1;
    PyErr_SetString(PyExc_ValueError, "not a packed variant");
    return 0;
}
