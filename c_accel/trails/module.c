/* luffa._native.trails: shards of the search for code words and truncated trails. */
#include "binding.h"
#include "search.h"

DISPATCH_TABLE(RunTask, search_from_cores);
DISPATCH_TABLE(RunTask, search_from_heads);

/* Patterns travel as bytes objects, which are aligned and cannot change while a shard runs. */
static const void *contents(PyObject *bytes) { return PyBytes_AS_STRING(bytes); }
static size_t pattern_count(PyObject *bytes) { return PyBytes_GET_SIZE(bytes) / sizeof(Pattern); }

/* An "O&" converter from (columns, word_bits, forward part, backward part). */
static int convert_code(PyObject *fields, void *address) {
    Code *code = address;
    PyObject *columns;
    unsigned long long forward, backward;
    if (!PyArg_Parse(fields, "(SiKK)", &columns, &code->word_bits, &forward, &backward)) return 0;
    if (!PyTuple_Check(fields) || pattern_count(columns) != 2 * POSITIONS || code->word_bits < 1 ||
        code->word_bits > 32) {
        PyErr_SetString(PyExc_ValueError, "a code is a tuple of 128 columns, a word size of 1 to 32, and two masks");
        return 0;
    }
    code->columns = (const Pattern(*)[POSITIONS])contents(columns);
    code->parts[FORWARD] = forward, code->parts[BACKWARD] = backward;
    return 1;
}

/* Read () or ((patterns, limit) for tails of 2 steps, the same for 3). */
static bool parse_tails(PyObject *lists, Tails tails[]) {
    PyObject *patterns[LONGEST_TAIL + 1];
    if (PyTuple_GET_SIZE(lists) == 0) return true;
    if (!PyArg_ParseTuple(lists, "(Si)(Si)", &patterns[2], &tails[2].limit, &patterns[3], &tails[3].limit))
        return false;
    for (int steps = 2; steps <= LONGEST_TAIL; steps++) {
        tails[steps].patterns = contents(patterns[steps]), tails[steps].count = pattern_count(patterns[steps]) / steps;
        tails[steps].limit = Py_MAX(0, Py_MIN(tails[steps].limit, steps * POSITIONS));
    }
    return true;
}

static bool fits(const Task *task, size_t need_size) {
    if (task->steps < 2 || task->steps > LONGEST_TRAIL || task->shard >= task->shards) return false;
    size_t cores = need_size / (task->steps * WEIGHTS * sizeof *task->need);
    for (size_t a = 0; a < WEIGHTS; a++)
        for (size_t b = 0; b < WEIGHTS; b++)
            if (task->starts[a][b] && (a + b >= cores || task->starts[a][b] >> (task->steps - 1))) return false;
    return task->tails[2].patterns ? cores > 0 && task->steps > 1 + LONGEST_TAIL : task->seed_count % 2 == 0;
}

static PyObject *run(PyObject *Py_UNUSED(module), PyObject *args) {
    Task task = {0};
    PyObject *need, *starts, *seeds, *tails, *stop;
    Py_ssize_t shard, shards, memory;
    int isa, truncated, lightest;
    if (!PyArg_ParseTuple(args, "O&O&ppiiSSSO!nnnO", convert_isa, &isa, convert_code, &task.code, &truncated, &lightest,
                          &task.steps, &task.budget, &need, &starts, &seeds, &PyTuple_Type, &tails, &shard, &shards,
                          &memory, &stop) ||
        !parse_tails(tails, task.tails))
        return NULL;
    Py_buffer flag;
    if (PyObject_GetBuffer(stop, &flag, PyBUF_SIMPLE) < 0) return NULL;
    task.truncated = truncated, task.lightest = lightest;
    task.need = contents(need), task.starts = (const uint64_t (*)[WEIGHTS])contents(starts);
    task.seeds = contents(seeds), task.seed_count = pattern_count(seeds);
    task.shard = shard, task.shards = shards, task.memory = memory / sizeof(Pattern), task.stop = flag.buf;

    PyObject *found = NULL;
    if (flag.len != 1 || pattern_count(starts) != WEIGHTS * WEIGHTS || !fits(&task, PyBytes_GET_SIZE(need))) {
        PyErr_SetString(PyExc_ValueError, "the tables do not fit the task");
    } else {
        PyThreadState *thread = PyEval_SaveThread();
        (task.tails[2].patterns ? search_from_heads : search_from_cores)[isa](&task);
        PyEval_RestoreThread(thread);
        found = task.out_of_memory
                    ? PyErr_NoMemory()
                    : PyBytes_FromStringAndSize((const char *)task.found.items, task.found.size * sizeof(Pattern));
    }
    free(task.found.items);
    PyBuffer_Release(&flag);
    return found;
}

static PyMethodDef methods[] = {{"run", run, METH_VARARGS, NULL}, {0}};

DEFINE_MODULE(trails, methods)
