"""Options that a table does not know, and commands checked against each tool's own list of them."""

from support.families import cases, notable

UNKNOWN_OPTIONS = {
    "": """
        helm --novel template install
        kubectl --novel get delete
        kubectl --novel x get pods
        aws --no-cli-pager logs tail delete-orders
        aws s3api list-objects --bucket a --prefix delete-me
        redis-cli --tls echo flushall
        redis-cli --novel get flushall
        migrate -path db down -f 1
        nats kv del -f bucket key
        docker --debug ps
        docker --novel x ps
        docker compose --novel x down
        npm --novel run publish
        npm --novel value view publish
        uv run --frozen mytool reboot
        npx -y cowsay reboot
        kamal -v app logs -h web1
    """,
    "database": """
        redis-cli --novel x flushall
        redis-cli --novel x --other y -h db FLUSHDB
        prisma --novel x migrate reset
        dotnet ef --framework net8.0 database update --runtime linux-x64 0
        npx --node-options x prisma migrate reset
        uv run --novel x alembic downgrade base
        uv --color never run alembic downgrade base
    """,
    "deploy": """
        kubectl --novel x delete ns shop
        kubectl --novel x rollout --other y restart deploy/web
        aws --novel x ec2 --other y terminate-instances --instance-ids i-1
        terraform -novel x destroy
        netlify --http-proxy proxy:80 deploy --prod
        kamal deploy -h web1
        kamal deploy --version abc
    """,
    "container": "docker --novel x volume rm data\ndocker compose --novel x down -v",
    "hosted": "vault --address https://v.example.com kv delete a\ngh --novel x repo delete a/b",
    "publish": "npm --novel value publish\npnpm --novel value publish\ncargo --novel x publish",
}
CHECKED = {
    "": """
        az webapp config appsettings list -n shop --query '[].name'
        az webapp config appsettings set -n shop --settings A=1
        az keyvault secret show -n a --query id
        az keyvault secret list --vault-name v
        az keyvault key list --vault-name v
        az containerapp secret list -n shop
        az account get-access-token -o none
        az sql db show-connection-string -c ado.net
        az storage remove -c logs --recursive --dryrun
        az extension remove -n ml
        gcloud components remove kubectl
        gcloud compute instances remove-labels web --labels a
        gcloud deploy releases list
        aws apigateway get-api-keys
        aws lambda get-function-configuration --function-name a --query Runtime
        netlify deploy --context production
        netlify db status
        heroku releases
        heroku accounts:remove work
        eas env:list
        vault kv list secret
        vault token lookup -accessor a
        vault login -no-print -method=oidc
        redis-cli config get maxmemory
        redis-cli replicaof no one
        redis-cli --cluster call db:6379 dbsize
        dotnet user-secrets set A 1
        dotnet dev-certs https --check --trust
    """,
    "read:file:network": "az storage blob sync -c a -s dist --delete-destination false",
    "deploy": """
        az storage blob delete -c upload -n a
        az storage share delete --account-name sync -n a
        az storage remove -c logs --recursive
        az storage blob sync -c a -s dist
        az storage message clear -q jobs
        az storage account keys renew -n a --key primary
        az group delete --name list
        az acr run --cmd 'acr purge --ago 1d' /dev/null
        az containerapp update -n shop --image shop:2
        gcloud projects remove-iam-policy-binding shop --member a
        gcloud deploy releases promote --release a
        gcloud dns record-sets import zone.txt --delete-all-existing
        aws rds backtrack-db-cluster --db-cluster-identifier a
        netlify deploy --trigger
        netlify api createSiteBuild --data '{}'
        vercel redeploy shop.vercel.app
        heroku ps:scale web=0:basic
        eas deploy:promote --prod
        firebase apphosting:rollouts:create shop
    """,
    "database": """
        redis-cli --cacertdir /etc/ssl flushall
        redis-cli --cluster call db:6379 flushall
        redis-cli replicaof other 6379
        echo flushall | heroku redis:cli -a shop
        az redis flush -n cache
        firebase firestore:bulkdelete --collection-ids a
        dotnet tool run dotnet-ef database drop
    """,
    "hosted": "vercel blob empty-store\nheroku pg:credentials:rotate\nnetlify blob:delete a b",
    "read:credential:conversation": """
        az webapp config appsettings list -n shop -g prod
        az webapp config appsettings list -n shop --query '[].{a:value,b:name}'
        az webapp config connection-string list -n shop
        az containerapp secret list -n shop --show-values
        az storage blob generate-sas -n a
        az acr login -n a --expose-token
        gcloud services api-keys get-key-string a
        gcloud iam service-accounts keys create - --iam-account a
        aws kms decrypt --ciphertext-blob a
        heroku releases:info v3
        heroku authorizations:info a
        netlify db status --show-credentials
        firebase apphosting:secrets:access A
        eas env:list --include-sensitive
        vault unwrap a
        vault write -f auth/approle/role/a/secret-id
        redis-cli config get requirepass
        dotnet user-secrets list
    """,
}


@cases(UNKNOWN_OPTIONS)
def test_an_unknown_option_is_read_both_ways(box, command, expected):
    assert notable(box, command) == expected


@cases(CHECKED)
def test_kinds(box, command, expected):
    assert notable(box, command) == expected
