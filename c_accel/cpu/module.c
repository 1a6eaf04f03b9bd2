/* luffa._native.cpu: which instruction sets this build and this processor share. */
#include "binding.h"

static PyObject *instruction_sets(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    PyObject *names = PyList_New(0);
    for (int isa = 0; names && isa < ISA_COUNT; isa++) {
        if (!isa_supported(isa)) continue;
        PyObject *name = PyUnicode_FromString(isa_name(isa));
        if (!name || PyList_Append(names, name) < 0) Py_CLEAR(names);
        Py_XDECREF(name);
    }
    return names;
}

static PyMethodDef methods[] = {{"instruction_sets", instruction_sets, METH_NOARGS, NULL}, {0}};

DEFINE_MODULE(cpu, methods)
