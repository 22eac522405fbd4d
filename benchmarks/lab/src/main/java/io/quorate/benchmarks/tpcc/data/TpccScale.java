package io.quorate.benchmarks.tpcc.data;

/**
 * The size of the TPC-C database as it is first loaded.
 *
 * @param customers the customers in each district, which starts with one order for each of them
 */
public record TpccScale(int warehouses, int items, int customers) {
    public static final int DISTRICTS = 10;

    /**
     * Returns the size for this many warehouses.
     *
     * @param shrink divides the numbers of items and customers; 1 gives the specification's size
     */
    public static TpccScale of(int warehouses, int shrink) {
        return new TpccScale(warehouses, 100_000 / shrink, 3000 / shrink);
    }

    int lastNames() {
        return Math.min(1000, customers);
    }

    /** Returns how many of each district's initial orders are already delivered. */
    public int deliveredOrders() {
        return customers * 7 / 10;
    }
}
