package io.quorate.examples.bank;

import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Version;
import java.math.BigDecimal;

/**
 * One owner's balance. It shows an entity whose key comes from an identity column, and whose version column guards
 * against lost updates.
 */
@Entity
public class Account {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    private long id;

    @Version
    private int version;

    private String owner = "";

    @Column(precision = 19, scale = 2)
    private BigDecimal balance = BigDecimal.ZERO;

    protected Account() {}

    Account(String owner, BigDecimal balance) {
        this.owner = owner;
        this.balance = balance;
    }

    public long id() {
        return id;
    }

    public String owner() {
        return owner;
    }

    public BigDecimal balance() {
        return balance;
    }

    void add(BigDecimal amount) {
        if (balance.add(amount).signum() < 0) {
            throw new IllegalArgumentException(owner + " has only " + balance + ".");
        }
        balance = balance.add(amount);
    }
}
