# msopgen's oldest projects ask for this whether or not they replay kernels. It has no targets here.
