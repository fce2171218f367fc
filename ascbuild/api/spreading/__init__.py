"""`--cluster`: operators are found and their cases read here, and each is built and run on a worker."""
