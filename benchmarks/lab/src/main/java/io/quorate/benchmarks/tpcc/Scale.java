package io.quorate.benchmarks.tpcc;

/**
 * The size of the database as loaded.
 *
 * @param customers in each district, which starts with an order for each
 */
record Scale(int warehouses, int items, int customers) {
    static final int DISTRICTS = 10;

    /** @param shrink divides the items and customers; 1 is the specification's size */
    static Scale of(int warehouses, int shrink) {
        return new Scale(warehouses, 100_000 / shrink, 3000 / shrink);
    }

    int lastNames() {
        return Math.min(1000, customers);
    }

    /** In each district. */
    int deliveredOrders() {
        return customers * 7 / 10;
    }
}
