[M2] (conwaylab)
#R Drift
#G 2
#C Checkpoint of run b1db981648648102
#T @RULE Drift
#T @TABLE
#T n_states:3
#T neighborhood:vonNeumann
#T symmetries:none
#T var a={0,1,2}
#T var b={a}
#T var c={a}
#T var d={a}
#T var w={a}
#T a,b,c,d,w,w
#T @NAMES
#T 1 first <b>
#T 2 second
#T @COLORS
#T 0 0 0 0
#T 1 10 20 30
#T 2 250 240 230
1 0 0 1 0
1 0 0 2 0
2 0 0 0 1
2 0 0 2 0
3 0 0 3 4
4 0 0 5 0
5 0 6 0 0
