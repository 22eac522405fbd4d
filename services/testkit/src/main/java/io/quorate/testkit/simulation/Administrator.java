package io.quorate.testkit.simulation;

import io.quorate.QuorateException;
import io.quorate.SessionExpiredException;
import io.quorate.chain.Operation;
import io.quorate.chain.Order;
import io.quorate.client.Call;
import io.quorate.crypto.Digest;
import io.quorate.testkit.simulation.world.Party;

/**
 * One order of the administrator, such as a revocation. It starts a production client with the administrator's
 * identity, submits the order, and closes that client when the call ends. Any failure other than an expired session
 * fails the run.
 */
final class Administrator extends Call {
    private final Stage stage;
    private final Order order;
    private final SimulatedClient client;
    private final Runnable onAcknowledged;

    private Administrator(Stage stage, Order order, SimulatedClient client, Runnable onAcknowledged) {
        super(Operation.ADMINISTER, order.toBytes(), Long.MAX_VALUE);
        this.stage = stage;
        this.order = order;
        this.client = client;
        this.onAcknowledged = onAcknowledged;
    }

    /** Revokes an identity. Once the order is acknowledged, the name is added to {@link Stage#revoked}. */
    static void revoke(Stage stage, String name) {
        order(stage, new Order(name, Digest.ZERO), () -> stage.revoked.add(name));
    }

    /**
     * Gives an identity a new key, and orders that only the new key speaks for it. Once the order is acknowledged, the
     * old key is added to {@link Stage#replacedKeys}.
     */
    static void reissue(Stage stage, String identity) {
        Digest old = stage.keys.keyOf(identity);
        stage.keys.reissue(identity);
        order(stage, new Order(identity, stage.keys.keyOf(identity)), () -> stage.replacedKeys.add(old));
    }

    /**
     * Submits an order, and runs the callback when it is acknowledged. If the administrator's session expires first,
     * the callback never runs, and the order may or may not have been executed.
     */
    static void order(Stage stage, Order order, Runnable onAcknowledged) {
        SimulatedClient client = new SimulatedClient(stage, stage.newAddress(Order.ADMINISTRATOR));
        stage.wires.add(client);
        client.start();
        client.submit(new Administrator(stage, order, client, onAcknowledged));
    }

    @Override
    protected void succeed(byte[] result) {
        stage.world
                .trace()
                .note(
                        Party.name(client.address()),
                        (order.key().equals(Digest.ZERO) ? "has revoked " : "has reissued ") + order.name());
        onAcknowledged.run();
        client.close();
    }

    @Override
    protected void fail(QuorateException failure) {
        if (!(failure instanceof SessionExpiredException)) {
            stage.world.fail("An administrator's order failed: " + failure);
        }
        client.close();
    }
}
