package io.quorate.execution;

import io.quorate.chain.Notary;
import io.quorate.host.Host;
import java.util.function.IntSupplier;

/** Creates both sides of state transfer. The durability module supplies it through {@link java.util.ServiceLoader}. */
public interface TransferProvider {
    /** Starts to fetch a state of an instance above {@code beyond}. */
    Transfer begin(Host host, Notary notary, Machine machine, long beyond);

    Seeder seeder(Host host, IntSupplier leader);
}
