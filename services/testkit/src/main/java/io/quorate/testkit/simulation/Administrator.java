package io.quorate.testkit.simulation;

import io.quorate.QuorateException;
import io.quorate.SessionExpiredException;
import io.quorate.chain.Operation;
import io.quorate.chain.Order;
import io.quorate.client.Call;
import io.quorate.crypto.Digest;
import io.quorate.testkit.simulation.world.Party;

/** Gives one order, with the production client and the administrator's identity, and leaves. */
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

    /** Once the order is acknowledged, the name is in {@link Stage#revoked}. */
    static void revoke(Stage stage, String name) {
        order(stage, new Order(name, Digest.ZERO), () -> stage.revoked.add(name));
    }

    static void reissue(Stage stage, String identity) {
        Digest old = stage.keys.keyOf(identity);
        stage.keys.reissue(identity);
        order(stage, new Order(identity, stage.keys.keyOf(identity)), () -> stage.replacedKeys.add(old));
    }

    /** If the administrator's session expires first, the order may or may not have been obeyed, and nobody is told. */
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
