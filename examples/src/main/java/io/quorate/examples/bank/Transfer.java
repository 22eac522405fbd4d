package io.quorate.examples.bank;

import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import java.math.BigDecimal;

/** The record of one payment. It shows an entity whose key comes from a sequence. */
@Entity
public class Transfer {
    @Id
    @GeneratedValue(strategy = GenerationType.SEQUENCE)
    private long id;

    private long payer;
    private long payee;

    @Column(precision = 19, scale = 2)
    private BigDecimal amount = BigDecimal.ZERO;

    protected Transfer() {}

    Transfer(Account payer, Account payee, BigDecimal amount) {
        this.payer = payer.id();
        this.payee = payee.id();
        this.amount = amount;
    }

    @Override
    public String toString() {
        return amount + " from account " + payer + " to account " + payee;
    }
}
