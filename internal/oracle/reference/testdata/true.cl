kernel void true_as_vector(global int4 *o) { o[0] = (int4)(true); } /* UB not-modelled "1 or -1" */
