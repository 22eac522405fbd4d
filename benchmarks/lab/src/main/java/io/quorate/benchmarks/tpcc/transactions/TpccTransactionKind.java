package io.quorate.benchmarks.tpcc.transactions;

import io.quorate.benchmarks.tpcc.data.TpccRandom;
import io.quorate.benchmarks.tpcc.data.TpccScale;

/** The five transactions of TPC-C. */
public enum TpccTransactionKind {
    NEW_ORDER("newOrder"),
    PAYMENT("payment"),
    ORDER_STATUS("orderStatus"),
    DELIVERY("delivery"),
    STOCK_LEVEL("stockLevel");

    private final String label;

    TpccTransactionKind(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }

    boolean writes() {
        return this != ORDER_STATUS && this != STOCK_LEVEL;
    }

    /**
     * Draws the random inputs of one transaction.
     *
     * @param district the terminal's own district, which only Stock-Level uses
     */
    TpccTransaction draw(TpccRandom random, TpccScale scale, int warehouse, int district) {
        return switch (this) {
            case NEW_ORDER -> NewOrderTransaction.draw(random, scale, warehouse);
            case PAYMENT -> PaymentTransaction.draw(random, warehouse);
            case ORDER_STATUS -> new OrderStatusTransaction(Customer.draw(random, warehouse, random.district()));
            case DELIVERY -> new DeliveryTransaction(warehouse, random.between(1, 10));
            case STOCK_LEVEL -> new StockLevelTransaction(warehouse, district, random.between(10, 20));
        };
    }
}
