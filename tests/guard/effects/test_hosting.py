"""Hosting platforms."""

from support.effects import effects
from support.families import cases, notable

EXPECTED = {
    "": """
        vercel deploy
        vercel ls --prod
        vercel build --prod
        vercel env add KEY production
        vercel promote status
        netlify deploy --dir dist
        netlify env:list
        fly status -a shop
        fly deploy --build-only
        fly secrets list
        fly volumes create data
        fly scale count 2
        heroku logs --tail -a shop
        heroku config:set A=1
        heroku ps:scale web=2
        heroku pg:psql -c 'select 1'
        railway status
        railway variables --set A=1
        firebase hosting:channel:deploy preview
        firebase deploy --dry-run
        eas update --branch preview
        kamal app logs
        cap production deploy --dry-run
        stripe listen --forward-to localhost:3000
        stripe customers list --live
        stripe trigger payment_intent.succeeded
    """,
    "deploy": """
        vercel --prod
        vercel deploy --target production
        vercel rollback
        netlify deploy -p
        fly -a shop deploy
        fly scale count 0
        heroku ps:stop web
        heroku ps:scale web=0
        railway up
        render deploys create srv-1
        firebase deploy --only hosting
        eas update --branch production
        amplify push
        kamal deploy -d production
        cap production deploy
    """,
    "hosted": """
        vercel env rm KEY production
        vercel domains rm example.com
        vercel rm shop
        netlify sites:delete --force
        netlify env:unset KEY
        flyctl volume destroy vol_1
        fly apps destroy shop
        fly secrets unset KEY
        heroku apps:destroy -a shop --confirm shop
        heroku addons:destroy redis
        railway volume delete
        firebase functions:delete f
        amplify delete
        dokku apps:destroy shop
        stripe customers delete cus_1
        stripe refunds create --live
    """,
    "database": """
        heroku pg:reset DATABASE
        heroku pg:psql -a shop -c 'DROP TABLE users'
        heroku run -a shop dropdb shop
        fly postgres destroy db
        fly ssh console -C 'dropdb shop'
        railway run -s api dropdb shop
        firebase firestore:delete --all-collections
    """,
    "publish": """
        eas submit -p ios
    """,
    "read:credential:conversation": """
        heroku config -a shop
        heroku auth:token
        fly auth token
        railway variables
    """,
    "write read:credential:file": """
        vercel env pull
    """,
}


@cases(EXPECTED)
def test_effects(box, command, expected):
    assert notable(box, command) == expected


def test_the_message_names_the_app(box):
    assert effects(box, "heroku apps:destroy -a shop")[-1].what == "delete the app (shop)"
