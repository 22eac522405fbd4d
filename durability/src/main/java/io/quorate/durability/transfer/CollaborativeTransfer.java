package io.quorate.durability.transfer;

import io.quorate.chain.Notary;
import io.quorate.execution.Machine;
import io.quorate.execution.Seeder;
import io.quorate.execution.Transfer;
import io.quorate.execution.TransferProvider;
import io.quorate.host.Host;
import java.util.function.IntSupplier;

/** Supplies the receiving and the sending side of state transfer to the core module. */
public final class CollaborativeTransfer implements TransferProvider {
    public CollaborativeTransfer() {}

    @Override
    public Transfer begin(Host host, Notary notary, Machine machine, long beyond) {
        return new Receiver(host, notary, machine, beyond);
    }

    @Override
    public Seeder seeder(Host host, IntSupplier leader) {
        return new Sender(host, leader);
    }
}
