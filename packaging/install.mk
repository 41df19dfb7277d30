# make install, and make deb.
