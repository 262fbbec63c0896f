void nothing(void) { return 1; } /* INVALID "cannot return a value" */
int something(void) { return; } /* INVALID "must return a value" */

void f(int n, float x) {
  break; /* ERROR "outside any loop or switch" */
  switch (n) { default: continue; } /* ERROR "outside any loop" */
  case 1: n++; /* ERROR "outside any switch" */
  switch (x) {} /* ERROR "needs an integer" */
  switch (n) { case 2: case 1 + 1: ; } /* ERROR "already has a case" */
  switch (n) { default: default: ; } /* ERROR "already has a default" */
  switch (n) { case n: ; } /* ERROR "must be a constant" */
  switch (n) { case 1: int m; } /* INVALID "Put ';'" */
  switch (n) { case 1 ... 3: ; } /* UNPORTABLE "range of cases" */
  switch (n) { case -1 ... 3: case 2: ; } /* ERROR "already has a case" */
  switch (n) { case 3: case -1 ... 3: ; } /* ERROR "already has a case" */
  switch (n) { case 3 ... 1: case 2: ; } /* UNPORTABLE "range of cases" */
  switch (n) { case 0: do { case 1: n--; } while (n); } /* UNPORTABLE "irreducible" */
  goto nowhere; /* ERROR "no label 'nowhere'" */
  goto inside; while (n) { inside: n--; } /* UNPORTABLE "irreducible" */
  if (n) { back: n--; } n /= 2; if (n) goto back; /* UNPORTABLE "irreducible" */
again:
  if (--n) goto again;
  while (n) { if (x > 0) goto out; }
out: n++;
out: n++; /* ERROR "already defined" */
  if (n) int m; /* ERROR "without braces" */
  else n++; /* ERROR "expected an expression, found 'else'" */
  n = (n + 1; /* ERROR "expected ')'" */
  n = n + ; /* ERROR "expected an expression" */
  n = 1 /* ERROR "expected ';'" */
  n++;
  do n++; until (n); /* ERROR "expected 'while'" */
  __asm__("nop"); /* UNSUPPORTED "'__asm__'" */
  n = n @ 1; /* INVALID "stray '@'" */
#pragma unroll /* INVALID "a loop must follow" */
#pragma OPENCL FP_CONTRACT ON /* INVALID "start of a block" */
  n++;
}
