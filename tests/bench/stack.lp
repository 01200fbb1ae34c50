% hpcbuild's rules for clingo, over the facts that generated_stack.py writes.
#defined pin/2.

node(P) :- root(P).
1 { version(P,V) : release(V) } 1 :- node(P).
on(P,none) :- node(P).
on(P,F) :- node(P), default(F).

span(P,Low,High) :- depends(P,Low,High,_,_,_,_,_).
span(P,Low,High) :- depends(_,_,_,_,P,Low,High,_).
span(P,Low,High) :- conflicts(P,Low,High,_,_,_,_,_).
span(P,Low,High) :- conflicts(_,_,_,_,P,Low,High,_).
within(P,Low,High) :- span(P,Low,High), version(P,V), Low <= V, V <= High.

needs(Q,Low,High,G) :- depends(P,A,B,F,Q,Low,High,G), within(P,A,B), on(P,F).
node(Q) :- needs(Q,_,_,_).
on(Q,G) :- needs(Q,_,_,G).
:- needs(Q,Low,High,_), not within(Q,Low,High).
:- conflicts(P,A,B,F,Q,Low,High,G), within(P,A,B), on(P,F), within(Q,Low,High), on(Q,G).
:- pin(P,V), not version(P,V).

% The least total age, which asks less than an order of preference package by package.
#minimize { 1,P,W : version(P,V), release(W), W > V }.
#show version/2.
