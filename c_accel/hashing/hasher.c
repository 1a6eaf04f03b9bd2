/* luffa._native.hashing.Hasher: a stream with hashlib's interface. */
#include "hasher.h"

#include <time.h>

#include "hashing.h"

/* Shorter data is hashed sooner than the GIL could be handed over. */
enum { RELEASE_BYTES = 2048, PAUSE_MICROSECONDS = 50000 };

typedef struct {
    PyObject ob_base;
    PyObject *owner; /* a capsule that frees the plan, shared between copies */
    const struct plan *plan;
    /* Changes only under the GIL, one whole update at a time, so that readers need no lock. */
    struct stream stream;
    PyThread_type_lock lock; /* made by the first long update */
    unsigned long writer;    /* the thread that holds it */
} Hasher;

/* Runs without the GIL, taking it back twenty times a second to answer Ctrl-C and another thread's `stop`. */
struct release {
    struct watch watch;
    PyThreadState *thread;
    const char *stop;
    int64_t due;
};

static int64_t microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static bool go_on(struct watch *watch) {
    struct release *release = (struct release *)watch;
    if (microseconds() < release->due) return true;
    PyEval_RestoreThread(release->thread);
    bool going = PyErr_CheckSignals() == 0 && !*release->stop;
    release->thread = PyEval_SaveThread();
    release->due = microseconds() + PAUSE_MICROSECONDS;
    return going;
}

static struct release release_gil(const char *stop) {
    return (struct release){{go_on}, PyEval_SaveThread(), stop, microseconds() + PAUSE_MICROSECONDS};
}

static bool acquire(Hasher *self) {
    if (!self->lock && !(self->lock = PyThread_allocate_lock())) return PyErr_NoMemory(), false;
    if (self->writer == PyThread_get_thread_ident())
        return PyErr_SetString(PyExc_RuntimeError, "a hash was updated from inside its own update"), false;
    for (bool held = PyThread_acquire_lock(self->lock, NOWAIT_LOCK); !held;) {
        if (PyErr_CheckSignals() < 0) return false;
        PyThreadState *thread = PyEval_SaveThread();
        held = PyThread_acquire_lock_timed(self->lock, PAUSE_MICROSECONDS, 0) == PY_LOCK_ACQUIRED;
        PyEval_RestoreThread(thread);
    }
    self->writer = PyThread_get_thread_ident();
    return true;
}

/* An interrupted update leaves the hash as it was. */
static bool absorb(Hasher *self, const uint8_t *data, size_t length) {
    if (length < RELEASE_BYTES && !self->writer) return stream_update(self->plan, &self->stream, data, length, NULL);
    if (!acquire(self)) return false;
    struct stream stream = self->stream;
    struct release release = release_gil("");
    bool finished = stream_update(self->plan, &stream, data, length, &release.watch);
    PyEval_RestoreThread(release.thread);
    if (finished) self->stream = stream;
    self->writer = 0;
    PyThread_release_lock(self->lock);
    return finished;
}

static PyObject *update(PyObject *self, PyObject *data) {
    Py_buffer view;
    if (PyUnicode_Check(data)) return PyErr_Format(PyExc_TypeError, "text must be encoded before it is hashed");
    if (PyObject_GetBuffer(data, &view, PyBUF_SIMPLE) < 0) return NULL;
    bool finished = absorb((Hasher *)self, view.buf, view.len);
    PyBuffer_Release(&view);
    return finished ? Py_NewRef(Py_None) : NULL;
}

static PyObject *make(PyObject *owner, const struct plan *plan, const struct stream *stream) {
    Hasher *self = PyObject_New(Hasher, &HasherType);
    if (self)
        self->owner = Py_NewRef(owner), self->plan = plan, self->stream = *stream, self->lock = NULL, self->writer = 0;
    return (PyObject *)self;
}

static PyObject *copy(PyObject *object, PyObject *Py_UNUSED(ignored)) {
    Hasher *self = (Hasher *)object;
    return make(self->owner, self->plan, &self->stream);
}

static PyObject *extended(PyObject *self, PyObject *data) {
    PyObject *longer = copy(self, NULL), *none = longer ? update(longer, data) : NULL;
    if (!none) Py_CLEAR(longer);
    Py_XDECREF(none);
    return longer;
}

static PyObject *finish(Hasher *self, uint8_t last_byte) {
    uint8_t bytes[MAX_DIGEST_BYTES];
    stream_digest(self->plan, &self->stream, last_byte, bytes);
    return PyBytes_FromStringAndSize((char *)bytes, self->plan->digest_bytes);
}

static PyObject *digest(PyObject *self, PyObject *Py_UNUSED(ignored)) { return finish((Hasher *)self, 0x80); }

static PyObject *digest_with(PyObject *self, PyObject *args) {
    uint8_t last_byte;
    return PyArg_ParseTuple(args, "b", &last_byte) ? finish((Hasher *)self, last_byte) : NULL;
}

static PyObject *hexdigest(PyObject *object, PyObject *Py_UNUSED(ignored)) {
    Hasher *self = (Hasher *)object;
    uint8_t bytes[MAX_DIGEST_BYTES];
    char text[2 * MAX_DIGEST_BYTES];
    stream_digest(self->plan, &self->stream, 0x80, bytes);
    for (int i = 0; i < 2 * self->plan->digest_bytes; i++) {
        unsigned nibble = bytes[i / 2] >> (i % 2 ? 0 : 4) & 15;
        text[i] = '0' + nibble + ((9 - nibble) >> 8 & ('a' - '0' - 10)); /* no table, so no secret address */
    }
    return PyUnicode_DecodeASCII(text, 2 * self->plan->digest_bytes, NULL);
}

static PyObject *hash_each(PyObject *object, PyObject *args) {
    Hasher *self = (Hasher *)object;
    Py_buffer messages, digests, stop;
    if (!PyArg_ParseTuple(args, "y*w*y*", &messages, &digests, &stop)) return NULL;
    Py_ssize_t count = digests.len / self->plan->digest_bytes;
    if (self->stream.multi_block || self->stream.pending_bytes || stop.len != 1 || !count || messages.len % count ||
        digests.len % self->plan->digest_bytes) {
        PyErr_SetString(PyExc_ValueError, "needs an empty hash, and one digest's room for each message");
    } else {
        struct stream start = self->stream;
        struct release release = release_gil(stop.buf);
        hash_many(self->plan, &start, messages.buf, messages.len / count, count, digests.buf, &release.watch);
        PyEval_RestoreThread(release.thread);
    }
    PyBuffer_Release(&messages), PyBuffer_Release(&digests), PyBuffer_Release(&stop);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

static void free_plan(PyObject *owner) { free(PyCapsule_GetPointer(owner, NULL)); }

static PyObject *create(PyTypeObject *Py_UNUSED(type), PyObject *args, PyObject *Py_UNUSED(keywords)) {
    struct plan *plan = aligned_alloc(_Alignof(struct plan), sizeof *plan);
    PyObject *owner = plan ? PyCapsule_New(plan, NULL, free_plan) : PyErr_NoMemory(), *self = NULL;
    if (!owner) return free(plan), NULL;
    const char *name, *iv;
    Py_ssize_t iv_bytes;
    int bits;
    memset(plan, 0, sizeof *plan);
    if (!PyArg_ParseTuple(args, "O&sO&iy#", convert_isa, &plan->isa, &name, convert_variant, &plan->variant, &bits, &iv,
                          &iv_bytes))
        goto done;
    plan->width = bits == 512 ? 5 : bits == 384 ? 4 : bits == 256 || bits == 224 ? 3 : 0, plan->digest_bytes = bits / 8;
    const struct layout *layouts[MAX_LAYOUTS];
    for (int i = list_layouts(plan->isa, layouts); i--;)
        if (!strcmp(layouts[i]->name, name)) plan->layout = layouts[i];
    if (!plan->layout || !plan->width || iv_bytes != plan->width * BLOCK_BYTES) {
        PyErr_SetString(PyExc_ValueError, "no such layout, digest size or IV");
        goto done;
    }
    memcpy(plan->iv, iv, iv_bytes);
    struct stream stream;
    self = stream_start(plan, &stream) ? make(owner, plan, &stream)
                                       : PyErr_Format(PyExc_NotImplementedError, "%s serves only v2's step", name);
done:
    Py_DECREF(owner);
    return self;
}

static void destroy(PyObject *object) {
    Hasher *self = (Hasher *)object;
    if (self->lock) PyThread_free_lock(self->lock);
    Py_DECREF(self->owner);
    PyObject_Free(self);
}

static PyObject *get_name(PyObject *self, void *Py_UNUSED(closure)) {
    return PyUnicode_FromFormat("luffa%d", 8 * ((Hasher *)self)->plan->digest_bytes);
}

static PyObject *get_layout(PyObject *self, void *Py_UNUSED(closure)) {
    return PyUnicode_FromString(((Hasher *)self)->plan->layout->name);
}

static PyObject *get_digest_size(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLong(((Hasher *)self)->plan->digest_bytes);
}

static PyObject *get_block_size(PyObject *Py_UNUSED(self), void *Py_UNUSED(closure)) {
    return PyLong_FromLong(BLOCK_BYTES);
}

static PyMethodDef methods[] = {
    {"update", update, METH_O, "Append bytes to the message."},
    {"digest", digest, METH_NOARGS, "Return the digest of the message so far."},
    {"hexdigest", hexdigest, METH_NOARGS, "Return the digest in lower-case hex."},
    {"copy", copy, METH_NOARGS, "Return an independent hash of the same message."},
    {"__copy__", copy, METH_NOARGS, NULL},
    {"__deepcopy__", copy, METH_O, NULL},
    {"_extended", extended, METH_O, NULL},
    {"_digest_with", digest_with, METH_VARARGS, NULL},
    {"_hash_each", hash_each, METH_VARARGS, NULL},
    {0},
};

static PyGetSetDef attributes[] = {
    {.name = "name", .get = get_name},
    {.name = "digest_size", .get = get_digest_size},
    {.name = "block_size", .get = get_block_size},
    {.name = "_layout", .get = get_layout},
    {0},
};

PyTypeObject HasherType = {
    .tp_name = "luffa._native.hashing.Hasher",
    .tp_doc = "A Luffa hash with hashlib's interface; `luffa.new` makes one.",
    .tp_basicsize = sizeof(Hasher),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = create,
    .tp_dealloc = destroy,
    .tp_methods = methods,
    .tp_getset = attributes,
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0) /* the macro ends in a comma */
};
