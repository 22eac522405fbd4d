package io.quorate.benchmarks.tpcc;

/** How often each transaction is drawn, in percent. */
enum Mix {
    /** The standard mix of clause 5.2.3. */
    STANDARD(45, 43, 4, 4),
    /** The mix of section 6.4.2 in the TClouds report D2.2.4, in which half of the transactions only read. */
    REPORT(27, 21, 25, 2);

    private final int newOrder;
    private final int payment;
    private final int orderStatus;
    private final int delivery;

    Mix(int newOrder, int payment, int orderStatus, int delivery) {
        this.newOrder = newOrder;
        this.payment = payment;
        this.orderStatus = orderStatus;
        this.delivery = delivery;
    }

    /**
     * Picks a kind of transaction.
     *
     * @param roll a random number from 1 to 100
     */
    Kind pick(int roll) {
        if (roll <= newOrder) {
            return Kind.NEW_ORDER;
        }
        if (roll <= newOrder + payment) {
            return Kind.PAYMENT;
        }
        if (roll <= newOrder + payment + orderStatus) {
            return Kind.ORDER_STATUS;
        }
        return roll <= newOrder + payment + orderStatus + delivery ? Kind.DELIVERY : Kind.STOCK_LEVEL;
    }
}
