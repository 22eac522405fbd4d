package io.quorate.execution.recovery;

import io.quorate.execution.state.ReplicatedStateMachine;
import io.quorate.host.ReplicaHost;
import io.quorate.protocol.vote.VoteSignatures;
import java.util.function.IntSupplier;

/** Creates both sides of state transfer. The durability module supplies it through {@link java.util.ServiceLoader}. */
public interface TransferProvider {
    /** Starts to fetch a state of an instance above {@code beyond}. */
    StateTransfer begin(ReplicaHost host, VoteSignatures signatures, ReplicatedStateMachine machine, long beyond);

    StateServer stateServer(ReplicaHost host, IntSupplier leader);
}
