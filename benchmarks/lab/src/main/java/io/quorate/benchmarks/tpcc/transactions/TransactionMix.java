package io.quorate.benchmarks.tpcc.transactions;

/** How often each transaction is drawn, in percent. */
public enum TransactionMix {
    /** The standard mix of clause 5.2.3. */
    STANDARD(45, 43, 4, 4),
    /** The mix of section 6.4.2 in the TClouds report D2.2.4, in which half of the transactions only read. */
    REPORT(27, 21, 25, 2);

    private final int newOrder;
    private final int payment;
    private final int orderStatus;
    private final int delivery;

    TransactionMix(int newOrder, int payment, int orderStatus, int delivery) {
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
    public TpccTransactionKind pick(int roll) {
        if (roll <= newOrder) {
            return TpccTransactionKind.NEW_ORDER;
        }
        if (roll <= newOrder + payment) {
            return TpccTransactionKind.PAYMENT;
        }
        if (roll <= newOrder + payment + orderStatus) {
            return TpccTransactionKind.ORDER_STATUS;
        }
        return roll <= newOrder + payment + orderStatus + delivery
                ? TpccTransactionKind.DELIVERY
                : TpccTransactionKind.STOCK_LEVEL;
    }
}
