[M2] (conwaylab)
#R B013/S23:P14,9
#G 5
#C An acorn
#C Checkpoint of run ffe887554d817320
$$$$$.......*$.......*$.......*$
$$$$$*$*$*$
4 0 0 2 0
4 0 0 0 1
5 4 3 0 0
