"""What a build needs of the machine: the cache, outside programs, jobs and the host's C++ compiler."""
