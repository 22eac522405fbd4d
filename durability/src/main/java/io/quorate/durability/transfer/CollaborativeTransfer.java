package io.quorate.durability.transfer;

import io.quorate.execution.recovery.StateServer;
import io.quorate.execution.recovery.StateTransfer;
import io.quorate.execution.recovery.TransferProvider;
import io.quorate.execution.state.ReplicatedStateMachine;
import io.quorate.host.ReplicaHost;
import io.quorate.protocol.vote.VoteSignatures;
import java.util.function.IntSupplier;

/**
 * Supplies the receiving and the sending side of state transfer to the core module.
 *
 * <p>With four replicas, one peer sends the checkpoint and a second the log, so the leader is spared.
 */
public final class CollaborativeTransfer implements TransferProvider {
    public CollaborativeTransfer() {}

    @Override
    public StateTransfer begin(
            ReplicaHost host, VoteSignatures signatures, ReplicatedStateMachine machine, long beyond) {
        return new StateReceiver(host, signatures, machine, beyond);
    }

    @Override
    public StateServer stateServer(ReplicaHost host, IntSupplier leader) {
        return new StateSender(host, leader);
    }
}
