"""The C kernels, one extension module for each folder of c_accel/. Absent when built without a compiler."""
