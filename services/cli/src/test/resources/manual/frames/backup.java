public class Examples extends Given {
    public void aBackupBecomesANewCluster() {
        Client client = cluster(Counter::new).client();
        client.invoke(bytes(""));
        //@ swap "db1" => "127.0.0.1"
        //@ run client.backup
        assertThat(backup.service()).contains("counter");
        closing(Replica.start(path("new/replica-0"), new Counter()));
        assertThat(text(closing(Client.connect(path("new/client"))).invoke(bytes("")))).isEqualTo("2");
    }
}
