"""Global de-duplication: FAISS proposes pairs, the clips' tiny films confirm them, and the best of each group stays."""
