"""A visitor to the desk, who reads its forms as a browser does."""

from lxml import html

PASSWORD = "correct horse battery"


class Visitor:
    def __init__(self, app):
        self.client = app.test_client()

    def get(self, path, **options):
        return self.client.get(path, follow_redirects=True, **options)

    def page(self, path):
        response = self.get(path)
        assert response.status_code == 200, response.text
        return html.fromstring(response.text)

    def text(self, path):
        return " ".join(self.page(path).text_content().split())

    def form(self, path, action):
        """What the page's first form with that action would send."""
        form = next(one for one in self.page(path).forms if (one.action, one.method) == (action, "POST"))
        return [(one.name, one.value) for one in form.inputs if one.get("type") == "hidden"]

    def send(self, action, form=(), /, **fields):
        data = {}
        for name, value in form:
            data.setdefault(name, []).append(value)
        token = data.get("csrf_token") or self.page("/password").xpath("//*[@name='csrf_token']/@value")[0]
        return self.client.post(action, data=data | {"csrf_token": token} | fields)

    def sign_in(self, name, password=PASSWORD):
        return self.send("/sign-in", self.form("/sign-in", "/sign-in"), name=name, password=password)


def give_sign_in(desk, name, role):
    desk.people.add(name, role, "test")
    desk.people.choose_password(name, PASSWORD)
