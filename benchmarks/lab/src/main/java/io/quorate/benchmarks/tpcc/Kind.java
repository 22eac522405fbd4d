package io.quorate.benchmarks.tpcc;

/** The five transactions of TPC-C. */
enum Kind {
    NEW_ORDER("newOrder"),
    PAYMENT("payment"),
    ORDER_STATUS("orderStatus"),
    DELIVERY("delivery"),
    STOCK_LEVEL("stockLevel");

    private final String label;

    Kind(String label) {
        this.label = label;
    }

    String label() {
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
    Transaction draw(Dice dice, Scale scale, int warehouse, int district) {
        return switch (this) {
            case NEW_ORDER -> NewOrder.draw(dice, scale, warehouse);
            case PAYMENT -> Payment.draw(dice, warehouse);
            case ORDER_STATUS -> new OrderStatus(Customer.draw(dice, warehouse, dice.district()));
            case DELIVERY -> new Delivery(warehouse, dice.between(1, 10));
            case STOCK_LEVEL -> new StockLevel(warehouse, district, dice.between(10, 20));
        };
    }
}
