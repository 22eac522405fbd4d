package io.quorate.testkit.simulation.clients;

import io.quorate.QuorateException;
import io.quorate.SessionExpiredException;
import io.quorate.client.ClientCall;
import io.quorate.crypto.Digest;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.testkit.simulation.cluster.SimulationContext;
import io.quorate.testkit.simulation.world.NetworkParty;

/**
 * One order of the administrator, such as a revocation. It starts a production client with the administrator's
 * identity, submits the order, and closes that client when the call ends. Any failure other than an expired session
 * fails the run.
 */
public final class AdministratorOrderCall extends ClientCall {
    private final SimulationContext context;
    private final IdentityKeyUpdate update;
    private final SimulatedClient client;
    private final Runnable onAcknowledged;

    private AdministratorOrderCall(
            SimulationContext context, IdentityKeyUpdate update, SimulatedClient client, Runnable onAcknowledged) {
        super(RequestKind.ADMINISTER, update.toBytes(), Long.MAX_VALUE);
        this.context = context;
        this.update = update;
        this.client = client;
        this.onAcknowledged = onAcknowledged;
    }

    /** Revokes an identity. Once the order is acknowledged, the name is added to {@link SimulationContext#revoked}. */
    public static void revoke(SimulationContext context, String name) {
        order(context, new IdentityKeyUpdate(name, Digest.ZERO), () -> context.revoked.add(name));
    }

    /**
     * Gives an identity a new key, and orders that only the new key speaks for it. Once the order is acknowledged, the
     * old key is added to {@link SimulationContext#replacedKeys}.
     */
    public static void reissue(SimulationContext context, String identity) {
        Digest old = context.keys.keyOf(identity);
        context.keys.reissue(identity);
        order(
                context,
                new IdentityKeyUpdate(identity, context.keys.keyOf(identity)),
                () -> context.replacedKeys.add(old));
    }

    /**
     * Submits an order, and runs the callback when it is acknowledged. If the administrator's session expires first,
     * the callback never runs, and the order may or may not have been executed.
     */
    public static void order(SimulationContext context, IdentityKeyUpdate update, Runnable onAcknowledged) {
        SimulatedClient client = new SimulatedClient(context, context.newAddress(IdentityKeyUpdate.ADMINISTRATOR));
        context.network.add(client);
        client.start();
        client.submit(new AdministratorOrderCall(context, update, client, onAcknowledged));
    }

    @Override
    protected void succeed(byte[] result) {
        context.world
                .trace()
                .note(
                        NetworkParty.name(client.address()),
                        (update.key().equals(Digest.ZERO) ? "has revoked " : "has reissued ") + update.name());
        onAcknowledged.run();
        client.close();
    }

    @Override
    protected void fail(QuorateException failure) {
        if (!(failure instanceof SessionExpiredException)) {
            context.world.fail("An administrator's order failed: " + failure);
        }
        client.close();
    }
}
