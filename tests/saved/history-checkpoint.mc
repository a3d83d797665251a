[M2] (conwaylab)
#R B3/S23
#G 8
#C Checkpoint of run 56ea5e31c8d0f39f
$...*$....*$..***$
4 1 0 0 0
5 0 0 0 2
